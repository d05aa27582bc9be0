// Package lent holds what a public package lends to the others, and users have no need of. An
// exported name is a promise, and these are none.
//
// The lender sets each variable in its init. Since it imports this package, its types cannot be
// named here, and are passed as any.
package lent

// SetLazy says whether a *vision.Batch is read through Tensor alone. Then Load leaves Pixels empty, and
// a GPU crops and flips the images itself. Turning it off fills Pixels. Package vision sets it.
var SetLazy func(batch any, lazy bool)
