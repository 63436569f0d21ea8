//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define AT       AX
#define I        BX
#define INPUT    SI
#define STOPS    R8
#define ROW      R9
#define VISIT    R10
#define NULLWORD R11 // The offset of the row's word among a vector's NULL bits,
#define NULLBIT  R12 // and its bit there.
#define METHOD   DX

#define SPREAD(name, word) \
	DATA name<>+0(SB)/8, $word;  \
	DATA name<>+8(SB)/8, $word;  \
	DATA name<>+16(SB)/8, $word; \
	DATA name<>+24(SB)/8, $word; \
	GLOBL name<>(SB), RODATA|NOPTR, $32

SPREAD(zeros, 0x3030303030303030)
SPREAD(toSignBit, 0x7676767676767676) // Added with saturation, this sets the high bit of all above 9.
SPREAD(tens, 0x010a010a010a010a)
SPREAD(hundreds, 0x0001006400010064)
SPREAD(myriads, 0x0001271000012710)

// Sixteen bytes of this, from an offset n, move n digits to the end of a vector.
DATA alignRight<>+0(SB)/8, $-1
DATA alignRight<>+8(SB)/8, $-1
DATA alignRight<>+16(SB)/8, $0x0706050403020100
DATA alignRight<>+24(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL alignRight<>(SB), RODATA|NOPTR, $32

// COUNT_DIGITS leaves the digits at DI in Y0, and their number in CX. It stops at none or too many.
#define COUNT_DIGITS \
	VMOVDQU   (INPUT)(DI*1), Y0;       \
	VPXOR     zeros<>(SB), Y0, Y0;     \
	VPADDUSB  toSignBit<>(SB), Y0, Y1; \
	VPMOVMSKB Y1, CX;                  \
	TZCNTL    CX, CX;                  \
	TESTL     $31, CX;                 \
	JZ        stopAtValue

// JOIN_DIGITS makes a number of those digits, and stops at more than sixteen.
#define JOIN_DIGITS(number) \
	CMPL       CX, $16;                  \
	JA         stopAtValue;              \
	LEAQ       alignRight<>(SB), number; \
	VPSHUFB    (number)(CX*1), X0, X0;   \
	VPMADDUBSW tens<>(SB), X0, X0;       \
	VPMADDWD   hundreds<>(SB), X0, X0;   \
	VPACKUSDW  X0, X0, X0;               \
	VPMADDWD   myriads<>(SB), X0, X0;    \
	VMOVD      X0, number;               \
	VPEXTRD    $1, X0, DX;               \
	IMUL3Q     $100000000, number, number; \
	ADDQ       DX, number

// FIND_NULL sets NULLWORD and NULLBIT for the row.
#define FIND_NULL \
	MOVQ  ROW, NULLWORD; \
	SHRQ  $6, NULLWORD;  \
	SHLQ  $3, NULLWORD;  \
	MOVL  $1, NULLBIT;   \
	SHLXQ ROW, NULLBIT, NULLBIT

// NULLS leaves in CX where the member's NULL bits are.
#define NULLS \
	MOVQ (member_Value+Value_nulls)(AT), CX; \
	MOVQ (CX), CX

// STORE writes a word into the row of one of the vector's slices, and clears its NULL.
#define STORE(word, slice) \
	MOVQ  (member_Value+Value_vector)(AT), CX; \
	MOVQ  slice(CX), CX;                       \
	MOVQ  word, (CX)(ROW*8);                   \
	NULLS;                                     \
	ANDNQ (CX)(NULLWORD*1), NULLBIT, DX;       \
	MOVQ  DX, (CX)(NULLWORD*1)

// STOPS_FROM leaves in R13 a bit for each stop from a position on.
#define STOPS_FROM(position) \
	MOVQ  position, CX;  \
	SHRQ  $3, CX;        \
	MOVL  position, R14; \
	ANDL  $7, R14;       \
	SHRXQ R14, (STOPS)(CX*1), R13

// END_NUMBER goes on at DI. It guesses that place from the next stop, which is known sooner than the number of
// digits, so that the processor can start on the next member.
#define END_NUMBER \
	STOPS_FROM(I);                \
	SUBQ   member_toStop(AT), I; \
	TZCNTQ R13, R13;             \
	ADDQ   R13, I;               \
	CMPQ   I, DI;                \
	JEQ    transition;           \
	JMP    misjudged

// ZERO_BYTES is zeroBytes.
#define ZERO_BYTES(word) \
	MOVQ  $-const_lowBits, DX;       \
	ADDQ  word, DX;                  \
	ANDNQ DX, word, word;            \
	MOVQ  $(const_lowBits*0x80), DX; \
	ANDQ  DX, word

// MATCH compares the text in Y0 with the transition at DI.
#define MATCH \
	VPAND  transition_mask(DI), Y0, Y1; \
	VPXOR  transition_head(DI), Y1, Y1; \
	VPTEST Y1, Y1

// func readAVX2(p *Parser, root *object, at *member, i, row int, visit uint64, from stop) (to *member, end int, stopped stop)
TEXT ·readAVX2(SB), NOSPLIT, $0-73
	MOVQ  p+0(FP), CX
	MOVQ  Parser_data(CX), INPUT
	MOVQ  Parser_stops(CX), STOPS
	MOVQ  at+16(FP), AT
	MOVQ  i+24(FP), I
	MOVQ  row+32(FP), ROW
	MOVQ  visit+40(FP), VISIT
	FIND_NULL
	CMPB  from+48(FP), $const_atValue
	JEQ   value

transition:
	VMOVDQU (INPUT)(I*1), Y0
	LEAQ    member_follower(AT), DI
	MATCH
	JNZ     detour

matched:
	ADDQ  transition_size(DI), I
	MOVQ  transition_to(DI), CX
	TESTQ CX, CX
	JZ    closed
	MOVQ  CX, AT

value:
	MOVQ    VISIT, member_lastVisit(AT)
	MOVQ    I, member_start(AT)
	MOVBLZX (INPUT)(I*1), CX
	MOVBLZX (member_Value+Value_method)(AT), METHOD
	CMPB    CL, $'"'
	JNE     unquoted
	CMPB    METHOD, $const_readMillis
	JEQ     timestamp

	// Two words of stops are read without a branch, since the length of a string is hard to predict.
	MOVQ    I, CX
	SHRQ    $3, CX
	MOVL    I, R14
	ANDL    $7, R14
	INCL    R14
	SHRXQ   R14, (STOPS)(CX*1), R13
	SHRXQ   R14, 7(STOPS)(CX*1), R15
	LEAQ    2(I), R14
	LEAQ    (2+const_stopsReach)(I), DI
	TZCNTQ  R15, R15
	TZCNTQ  R13, CX
	LEAQ    (R14)(CX*1), R14
	LEAQ    (DI)(R15*1), DI
	CMOVQCS DI, R14
	ANDL    CX, R15
	TESTL   $64, R15
	JNZ     walkString
	CMPB    -1(INPUT)(R14*1), $'"'
	JNE     walkString

stringEnded:
	TESTB  METHOD, METHOD
	JZ     skipString
	CMPB   METHOD, $const_readString
	JNE    stopAtValue
	LEAQ   -2(R14), R13
	SUBQ   I, R13
	SHLQ   $32, R13
	LEAQ   1(R13)(I*1), R13
	STORE(R13, const_vectorSpans)

skipString:
	MOVQ R14, I
	JMP  transition

walkString:
	LEAQ 1(I), DI

nextStops:
	STOPS_FROM(DI)
	TESTQ R13, R13
	JNZ   nextStop
	ADDQ  $const_stopsReach, DI
	JMP   nextStops

nextStop:
	TZCNTQ  R13, CX
	LEAQ    1(DI)(CX*1), R14
	CMPB    -1(INPUT)(R14*1), $'"'
	JEQ     stringEnded
	TESTB   METHOD, METHOD
	JNZ     stopAtValue
	CMPB    -1(INPUT)(R14*1), $'\\'
	JNE     stopAtValue
	MOVBLZX (INPUT)(R14*1), CX
	LEAQ    ·unescaped(SB), R15
	CMPB    (R15)(CX*1), $0
	JEQ     stopAtValue

	// Drop the stops of the backslash and of the letter after it.
	BLSIQ R13, CX
	LEAQ  (CX)(CX*2), CX
	ANDNQ R13, CX, R13
	JNZ   nextStop
	LEAQ  1(R14), DI
	JMP   nextStops

unquoted:
	CMPB CL, $'9'
	JA   lettered
	CMPB METHOD, $const_readExact
	JA   stopAtValue
	MOVQ I, DI
	CMPB CL, $'-'
	JNE  integer
	INCQ DI

integer:
	COUNT_DIGITS
	CMPB (INPUT)(DI*1), $'0'
	JNE  counted
	CMPL CX, $1
	JNE  stopAtValue

counted:
	ADDQ  CX, DI
	TESTB METHOD, METHOD
	JZ    skipNumber
	JOIN_DIGITS(R13)
	CMPQ  R13, (member_Value+Value_limit)(AT)
	JA    stopAtValue
	MOVQ  (member_Value+Value_scale)(AT), R14
	LEAQ  ·powersOfTen(SB), R15
	IMULQ (R15)(R14*8), R13
	CMPB  (INPUT)(DI*1), $'.'
	JNE   numberRead
	INCQ  DI
	COUNT_DIGITS
	SUBQ  CX, R14
	JLT   stopAtValue
	ADDQ  CX, DI
	MOVQ  (R15)(R14*8), R14
	JOIN_DIGITS(R15)
	IMULQ R14, R15
	ADDQ  R15, R13

numberRead:
	MOVBLZX (INPUT)(DI*1), CX
	ORB     $0x20, CL
	CMPB    CL, $'e'
	JEQ     stopAtValue
	MOVQ    R13, CX
	NEGQ    CX
	CMPB    (INPUT)(I*1), $'-'
	CMOVQEQ CX, R13
	STORE(R13, const_vectorInts)
	END_NUMBER

skipNumber:
	CMPB (INPUT)(DI*1), $'.'
	JNE  numberSkipped
	INCQ DI
	COUNT_DIGITS
	ADDQ CX, DI

numberSkipped:
	MOVBLZX (INPUT)(DI*1), CX
	ORB     $0x20, CL
	CMPB    CL, $'e'
	JEQ     stopAtValue
	END_NUMBER

misjudged:
	SUBQ DI, I
	ADDQ I, member_toStop(AT)
	MOVQ DI, I
	JMP  transition

timestamp:
	VMOVDQU 1(INPUT)(I*1), X0
	VPXOR   (member_Value+Value_minute+const_minuteText)(AT), X0, X0
	VPTEST  X0, X0
	JNZ     stopAtValue
	CMPB    (member_Value+Value_minute+const_minuteKnown)(AT), $0
	JEQ     stopAtValue
	MOVQ    $const_secondsPattern, R13
	XORQ    17(INPUT)(I*1), R13
	MOVQ    $const_secondsLimits, CX
	ADDQ    R13, CX
	ORQ     R13, CX
	MOVQ    $(const_lowBits*0x80), DX
	TESTQ   DX, CX
	JNZ     stopAtValue

	// The five digits go side by side, at the end of eight.
	MOVL       R13, CX
	SHLQ       $16, CX
	SHRQ       $32, R13
	SHLQ       $40, R13
	ORQ        CX, R13
	VMOVQ      R13, X0
	VPMADDUBSW tens<>(SB), X0, X0
	VPMADDWD   hundreds<>(SB), X0, X0
	VPACKUSDW  X0, X0, X0
	VPMADDWD   myriads<>(SB), X0, X0
	VMOVD      X0, R13
	ADDQ       (member_Value+Value_minute+const_minuteMillis)(AT), R13
	STORE(R13, const_vectorInts)
	ADDQ       $const_millisSize, I
	JMP        transition

lettered:
	CMPB  CL, $'{'
	JNE   notObject
	MOVQ  (member_Value+Value_object)(AT), DI
	TESTQ DI, DI
	JZ    stopAtValue
	TESTB METHOD, METHOD
	JZ    enter
	NULLS
	TESTQ NULLBIT, (CX)(NULLWORD*1)
	JZ    stopAtValue
	XORQ  NULLBIT, (CX)(NULLWORD*1)

enter:
	LEAQ object_start(DI), AT
	JMP  transition

notObject:
	CMPB  CL, $'['
	JNE   literal
	MOVQ  member_array(AT), DI
	TESTQ DI, DI
	JZ    stopAtValue
	CMPB  1(INPUT)(I*1), $' '
	JLS   stopAtValue
	INCQ  I
	CMPB  (INPUT)(I*1), $']'
	JEQ   skipOne
	LEAQ  object_other(DI), AT
	JMP   value

literal:
	MOVL  (INPUT)(I*1), CX
	TESTB METHOD, METHOD
	JZ    skipLiteral
	CMPL  CX, $0x6c6c756e // null
	JNE   stopAtValue
	CMPB  METHOD, $const_readByFormat
	JEQ   skipFour
	NULLS
	TESTQ NULLBIT, (CX)(NULLWORD*1)
	JNZ   skipFour
	JMP   stopAtValue

skipLiteral:
	CMPL CX, $0x6c6c756e // null
	JEQ  skipFour
	CMPL CX, $0x65757274 // true
	JEQ  skipFour
	CMPL CX, $0x736c6166 // fals
	JNE  stopAtValue
	CMPB 4(INPUT)(I*1), $'e'
	JNE  stopAtValue
	INCQ I

skipFour:
	ADDQ $3, I

skipOne:
	INCQ I
	JMP  transition

detour:
	// This is transitionSlot.
	MOVQ    8(INPUT)(I*1), R14
	MOVQ    $(const_lowBits*':'), CX
	XORQ    R14, CX
	ZERO_BYTES(CX)
	BLSMSKQ CX, CX
	ANDQ    CX, R14
	ROLQ    $const_slotRotation, R14
	MOVQ    (INPUT)(I*1), R13
	MOVQ    $(const_lowBits*':'), CX
	XORQ    R13, CX
	ZERO_BYTES(CX)
	MOVQ    $(const_lowBits*('}'-']')), R15
	ORQ     R13, R15
	MOVQ    $(const_lowBits*'}'), DX
	XORQ    DX, R15
	ZERO_BYTES(R15)
	XORL    DX, DX
	ORQ     R15, CX
	CMOVQNE DX, R14
	BLSMSKQ CX, CX
	ANDQ    CX, R13
	ADDQ    R14, R13
	MOVQ    $const_slotMultiplier, CX
	IMULQ   CX, R13
	SHRQ    $56, R13

	CMPB  member_detours(AT), $(const_detoursToLearn-1)
	JCC   stopAfterValue
	INCB  member_detours(AT)
	MOVQ  member_others(AT), R14
	MOVQ  (R14)(R13*8), DI
	TESTQ DI, DI
	JZ    stopAfterValue
	MATCH
	JZ    matched
	XORL  $1, R13
	MOVQ  (R14)(R13*8), DI
	TESTQ DI, DI
	JZ    stopAfterValue
	MATCH
	JZ    matched

stopAfterValue:
	MOVB $const_afterValue, stopped+72(FP)
	JMP  done

closed:
	MOVQ member_in(AT), CX
	CMPB object_checked(CX), $0
	JNE  stopAtEnd
	CMPQ CX, root+8(FP)
	JEQ  nextLine
	MOVQ object_owner(CX), AT
	JMP  transition

nextLine:
	MOVQ p+0(FP), DI
	LEAQ 1(I), R13
	CMPQ R13, Parser_linesEnd(DI)
	JGE  stopAtEnd
	CMPB (INPUT)(I*1), $'\n'
	JNE  stopAtEnd
	CMPB (INPUT)(R13*1), $'{'
	JNE  stopAtEnd
	CMPQ ROW, $(const_batchRows-1)
	JGE  stopAtEnd
	MOVQ R13, I
	INCQ ROW
	INCQ VISIT
	MOVQ I, Parser_start(DI)
	MOVQ VISIT, Parser_visits(DI)
	FIND_NULL
	LEAQ object_start(CX), AT
	JMP  transition

stopAtEnd:
	MOVB $const_atEnd, stopped+72(FP)
	JMP  done

stopAtValue:
	MOVB $const_atValue, stopped+72(FP)

done:
	MOVQ AT, to+56(FP)
	MOVQ I, end+64(FP)
	VZEROUPPER
	RET
