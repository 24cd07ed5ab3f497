//go:build motecheck

package cases

// Checking reports whether the program was built with -check.
const Checking = true
