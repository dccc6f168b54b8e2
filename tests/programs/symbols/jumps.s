# Functions that do and do not jump back to their entries. None is ever run.
.macro begin name
	.type \name, @function
\name:
.endm
.macro end name
	.size \name, . - \name
.endm

	.text
begin near
	vpaddd 64(%rdi,%rsi), %zmm1, %zmm2
	vpalignr $3, (%rdi), %ymm1, %ymm2
	testw $0x1234, 8(%rdi)
	movabs $0x1122334455667788, %rax
	jne near
	ret
end near

begin far
	.fill 200, 1, 0x90
	jne far
	ret
end far

begin unsized
	je 1f
	ret
1:	jmp unsized

begin parted
	je parted.cold
	ret
end parted

begin by_offsets
	lea offsets(%rip), %rdx
	movslq (%rdx,%rdi,4), %rax
	add %rdx, %rax
	jmp *%rax
.Loffsets_end:
	ret
end by_offsets

begin by_addresses
	jmp *addresses(,%rdi,8)
.Laddresses_end:
	ret
end by_addresses

# Its last two bytes would be a jump to the entry, if an instruction began there.
begin lookalike
	push %rbp
	mov %rsp, %rbp
	mov %rdi, -8(%rbp)
end lookalike

begin recursive
	call recursive
	ret
end recursive

begin mutual
	jmp main
end mutual

	.globl main
begin main
	jmp mutual
end main

begin parted.cold
	jmp parted
end parted.cold

	.section .rodata
offsets:
	.long .Loffsets_end - offsets, by_offsets - offsets
addresses:
	.quad .Laddresses_end, by_addresses

	.section .note.GNU-stack, "", @progbits
