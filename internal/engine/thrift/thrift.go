// Package thrift lets the built-in nets save work and memory in ways that are no part of the tape's
// public API. Package tensor imports this one, and sets its functions.
package thrift

// Pays reports whether a *tensor.Tape is worth giving more operations for less arithmetic. That holds
// on the CPU. A GPU is bound by the number of its kernels.
var Pays func(tape any) bool

// Discard frees the values of a *tensor.Tensor before its tape is released. Its gradient still flows.
// No rule may read them: neither that of the operation that made it, nor of one that took it.
var Discard func(x any)
