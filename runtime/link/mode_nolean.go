//go:build mote && !motelean

package runtime

const lean = false
