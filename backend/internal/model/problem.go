package model

// Problem is an RFC 9457 problem document: the body of every error reply.
type Problem struct { //nolint:errname // The name is the RFC's, and the OpenAPI schema's.
	Title  string `json:"title" example:"Unprocessable Entity"`
	Status int    `json:"status" example:"422"`
	// Code is stable, for programs.
	Code string `json:"code" example:"invalid"`
	// Detail says what went wrong and what to do.
	Detail string `json:"detail"`
	// RequestID finds the request in the server's log.
	RequestID string `json:"requestId"`
	// Errors names every bad field of a 422.
	Errors []FieldError `json:"errors,omitempty"`
	// Unresolved lists the required refs that refused a launch.
	Unresolved []Omission `json:"unresolved,omitempty"`
}

func (p *Problem) Error() string { return p.Detail }
