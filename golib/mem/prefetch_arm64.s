#include "textflag.h"

TEXT ·prefetch(SB), NOSPLIT, $0-40
	MOVD table+0(FP), R0
	MOVD itemSize+8(FP), R1
	MOVD indexes+16(FP), R2
	MOVD indexSize+24(FP), R3
	MOVD count+32(FP), R4
	CMP  $8, R3
	BEQ  wide

narrow:
	MOVWU.P 4(R2), R5
	MADD    R1, R0, R5, R5
	PRFM    (R5), PLDL1KEEP
	SUBS    $1, R4
	BNE     narrow
	RET

wide:
	MOVD.P 8(R2), R5
	MADD   R1, R0, R5, R5
	PRFM   (R5), PLDL1KEEP
	SUBS   $1, R4
	BNE    wide
	RET
