#include "textflag.h"

TEXT ·prefetch(SB), NOSPLIT, $0-40
	MOVQ table+0(FP), AX
	MOVQ itemSize+8(FP), BX
	MOVQ indexes+16(FP), SI
	MOVQ count+32(FP), CX
	CMPQ indexSize+24(FP), $8
	JEQ  wide

narrow:
	MOVL       (SI), DX
	IMULQ      BX, DX
	PREFETCHT0 (AX)(DX*1)
	ADDQ       $4, SI
	DECQ       CX
	JNE        narrow
	RET

wide:
	MOVQ       (SI), DX
	IMULQ      BX, DX
	PREFETCHT0 (AX)(DX*1)
	ADDQ       $8, SI
	DECQ       CX
	JNE        wide
	RET
