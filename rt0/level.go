//go:build mote && amd64.v2

package runtime

// requireCPULevel ends the program if the processor lacks an instruction that GOAMD64 let the compiler use.
func requireCPULevel()
