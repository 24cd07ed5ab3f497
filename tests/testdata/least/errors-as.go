// reflectlite looks inside types, and needs the initialiser of package errors.
package main

import "errors"

type timeout struct{ error }

func (timeout) Timeout() bool { return true }

func main() {
	var byMethod interface{ Timeout() bool }
	var byType timeout
	var unnamed struct{ error }
	err := errors.Join(timeout{errors.New("late")})
	println(errors.As(err, &byMethod) && byMethod.Timeout(), errors.As(err, &byType), errors.As(err, &unnamed), unnamed.Error())
}
