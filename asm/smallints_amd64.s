//go:build mote

// staticuint64s is defined here because Go has no way to ask for a read-only variable.

#include "textflag.h"

#define ONE(i)		DATA ·staticuint64s+(8*(i))(SB)/8, $(i)
#define FOUR(i)		ONE(i); ONE(i+1); ONE(i+2); ONE(i+3)
#define SIXTEEN(i)	FOUR(i); FOUR(i+4); FOUR(i+8); FOUR(i+12)
#define SIXTYFOUR(i)	SIXTEEN(i); SIXTEEN(i+16); SIXTEEN(i+32); SIXTEEN(i+48)

SIXTYFOUR(0); SIXTYFOUR(64); SIXTYFOUR(128); SIXTYFOUR(192)
GLOBL ·staticuint64s(SB), RODATA, $2048
