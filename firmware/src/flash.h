/* Constants that stay in flash. An AVR would otherwise copy them to its scarce RAM. */
#ifndef FLASH_H
#define FLASH_H

#ifdef __AVR__
#include <avr/pgmspace.h>
#define FLASH_TABLE PROGMEM
#define FLASH_TEXT(literal) PSTR(literal)
#define FLASH_COPY(to, from) memcpy_P((to), (from), sizeof *(to))
#define FLASH_CHAR(at) ((char)pgm_read_byte(at))
#else
#define FLASH_TABLE
#define FLASH_TEXT(literal) (literal)
#define FLASH_COPY(to, from) (*(to) = *(from))
#define FLASH_CHAR(at) (*(at))
#endif

/* A macro's value as a string literal. */
#define TEXT_OF(macro) QUOTED(macro)
#define QUOTED(text) #text

#endif
