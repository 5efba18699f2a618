/* Separates the data that hooks read from large tables that they do not. A page fault maps 64 KiB of the file. */

/* Start-up reads the relocations before .rodata, and the first word of .eh_frame. */
SECTIONS { .eh_frame : { KEEP(*(.eh_frame)) } .eh_frame_hdr : { *(.eh_frame_hdr) } .gcc_except_table : { *(.gcc_except_table*) } } INSERT AFTER .rodata;

/* Unnamed constants differ only by alignment: Unicode's tables come first, and strings last. */
SECTIONS { .rodata.tables : {
    *(.rodata*11encoding_rs4data* .rodata*4zmij*STATIC_DATA* .rodata*7dec2flt*)
    *.a:C-ctype.o(.rodata) *.a:fpioconst.o(.rodata*)
    *(SORT_BY_ALIGNMENT(.rodata..Lanon*))
} } INSERT BEFORE .rodata;

/* Start-up runs these, so they follow the hot code. */
SECTIONS { .init : { KEEP(*(.init)) } .fini : { KEEP(*(.fini)) } } INSERT AFTER .text.hot;

/* The C library writes to its part of these at start-up, so that part is next to the other written data. */
SECTIONS { .data.rel.ro : { *(.data.rel.ro..L*) *(.data.rel.ro*) } } INSERT BEFORE .tdata;

SECTIONS { .bss.cold : { *.a:pthread_keys.o(.bss) } } INSERT AFTER .bss;
