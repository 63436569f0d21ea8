//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func touchAddresses(addresses []*byte)
TEXT ·touchAddresses(SB), NOSPLIT, $0-24
	MOVQ addresses_base+0(FP), SI
	MOVQ addresses_len+8(FP), CX
	JMP  test

next:
	MOVQ       (SI), AX
	PREFETCHT0 (AX)
	ADDQ       $8, SI

test:
	DECQ CX
	JGE  next
	RET

// func touchItems(pages []unsafe.Pointer, itemBytes int, ids []uint32)
TEXT ·touchItems(SB), NOSPLIT, $0-56
	MOVQ    pages_base+0(FP), R8
	MOVQ    pages_len+8(FP), R9
	MOVQ    itemBytes+24(FP), R10
	MOVQ    ids_base+32(FP), SI
	MOVQ    ids_len+40(FP), CX
	MOVQ    $const_mostTouched, R11
	CMPQ    R10, R11
	CMOVQLT R10, R11
	DECQ    R11
	JMP     test

next:
	MOVL  (SI), AX
	ADDQ  $4, SI
	MOVL  AX, BX
	SHRL  $const_pageShift, BX
	CMPQ  BX, R9
	JCC   test
	ANDL  $(const_pageItems-1), AX
	IMULQ R10, AX
	ADDQ  (R8)(BX*8), AX
	PREFETCHT0 (AX)
	MOVQ  R11, DX

line:
	PREFETCHT0 (AX)(DX*1)
	SUBQ       $const_lineBytes, DX
	JGT        line

test:
	DECQ CX
	JGE  next
	RET

// func touchCells(cells []uint64, hashes []uint32)
TEXT ·touchCells(SB), NOSPLIT, $0-48
	MOVQ cells_base+0(FP), R8
	MOVQ cells_len+8(FP), R9
	DECQ R9
	MOVQ hashes_base+24(FP), SI
	MOVQ hashes_len+32(FP), CX
	JMP  test

next:
	MOVL       (SI), AX
	ADDQ       $4, SI
	ANDL       R9, AX
	PREFETCHT0 (R8)(AX*8)
	PREFETCHT0 (8*(const_nearCells-1))(R8)(AX*8)

test:
	DECQ CX
	JGE  next
	RET
