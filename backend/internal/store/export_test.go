package store

// TestSearchWindow spares the tests the filling of a real one.
const TestSearchWindow = 200

func init() { searchWindow = TestSearchWindow }
