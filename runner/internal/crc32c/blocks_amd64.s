//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// FOLD moves 32 bytes on, and adds those that lie there.
#define FOLD(lane, at) \
	VPCLMULQDQ $0x00, Y4, lane, Y5;   \
	VPCLMULQDQ $0x11, Y4, lane, lane; \
	VPXOR      at(SI), Y5, Y5;        \
	VPXOR      Y5, lane, lane

// STEP takes 8 bytes of each part.
#define STEP(at) \
	CRC32Q (at)(DI), R8;                    \
	CRC32Q (at+const_partBytes)(DI), R9;    \
	CRC32Q (at+2*const_partBytes)(DI), R10; \
	CRC32Q (at+3*const_partBytes)(DI), R11

// func sumHalves(remainder uint32, block *[blockBytes]byte, factors *[2]uint64, folded *[foldedBytes]byte, remainders *[parts]uint32)
TEXT ·sumHalves(SB), NOSPLIT, $0-40
	MOVL           remainder+0(FP), AX
	MOVQ           block+8(FP), SI
	MOVQ           factors+16(FP), BX
	VBROADCASTI128 (BX), Y4
	LEAQ           (const_blockBytes/2)(SI), DI
	LEAQ           -const_foldedBytes(DI), CX
	VMOVD          AX, X0
	VPXOR          (SI), Y0, Y0
	VMOVDQU        32(SI), Y1
	VMOVDQU        64(SI), Y2
	VMOVDQU        96(SI), Y3
	XORL           R8, R8
	XORL           R9, R9
	XORL           R10, R10
	XORL           R11, R11

next:
	ADDQ $const_foldedBytes, SI
	FOLD(Y0, 0)
	STEP(0)
	FOLD(Y1, 32)
	STEP(8)
	FOLD(Y2, 64)
	STEP(16)
	FOLD(Y3, 96)
	STEP(24)
	ADDQ $32, DI
	CMPQ SI, CX
	JNE  next

	STEP(0)
	STEP(8)
	STEP(16)
	STEP(24)
	MOVQ    folded+24(FP), AX
	VMOVDQU Y0, (AX)
	VMOVDQU Y1, 32(AX)
	VMOVDQU Y2, 64(AX)
	VMOVDQU Y3, 96(AX)
	MOVQ    remainders+32(FP), AX
	MOVL    R8, (AX)
	MOVL    R9, 4(AX)
	MOVL    R10, 8(AX)
	MOVL    R11, 12(AX)
	VZEROUPPER
	RET
