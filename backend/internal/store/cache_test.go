package store

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACacheKeepsValuesWithinItsBudgetUntilTheirTopicRises(t *testing.T) {
	s := &Store{}
	s.Reader = Reader{store: s}
	cache := NewWeightedCache[string](NewCachePool(10), func(value string) int { return len(value) })
	loads := func(key string, err error) (loaded bool) {
		_, got := cache.Get(t.Context(), s.Reader, key, func(context.Context, Reader) (string, error) {
			loaded = true
			return key, err
		}, projectTopic(key))
		assert.Equal(t, err, got)
		return loaded
	}

	assert.True(t, loads("four", nil) && loads("five5", nil))
	assert.False(t, loads("five5", nil) || loads("four", nil))
	s.revisions.add(revisionRow{Topics: []Topic{projectTopic("four")}})
	assert.True(t, loads("four", nil))
	assert.False(t, loads("five5", nil), "another topic's rise, and the replaced value's weight, do not count")

	assert.True(t, loads("new", nil))
	assert.False(t, loads("five5", nil))
	assert.True(t, loads("four", nil), "the least recently used made room")

	failure := errors.New("failure")
	assert.True(t, loads("bad", failure) && loads("bad", nil), "an error is not kept")
	assert.True(t, loads("past the whole budget", nil))
	assert.True(t, loads("past the whole budget", nil))
}

func TestTheHeaviestCacheOfAPoolGivesWay(t *testing.T) {
	pool, weigh := NewCachePool(10), func(value int) int { return value }
	light, heavy := NewWeightedCache[int](pool, weigh), NewWeightedCache[int](pool, weigh)
	light.Put(0, 3, 0)
	for key := range 20 {
		heavy.Put(key, 2, 0)
	}
	assert.Equal(t, []int{3, 6}, []int{light.used, heavy.used})
	light.Put(1, 2, 0)
	assert.Equal(t, []int{5, 4}, []int{light.used, heavy.used})
}

func TestAPoolFollowsItsLimit(t *testing.T) {
	pool := NewCachePool(9)
	cache := NewWeightedCache[int](pool, func(value int) int { return value })
	for key := range 9 {
		cache.Put(key, 1, 0)
	}
	pool.SetLimit(3)
	assert.Equal(t, 3, cache.used)
	pool.SetLimit(9)
	cache.Put(9, 6, 0)
	assert.Equal(t, 9, cache.used)
}
