package device

// Failure is what a kernel panics with when its device fails, as by running out of memory.
type Failure struct{ Err error }

// Recover, when deferred, turns a Failure into the function's error.
func Recover(err *error) {
	switch failure := recover().(type) {
	case nil:
	case Failure:
		*err = failure.Err
	default:
		panic(failure)
	}
}
