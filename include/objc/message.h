/* Sending messages. */
#ifndef ARCRT_OBJC_MESSAGE_H
#define ARCRT_OBJC_MESSAGE_H

#include "objc.h"

/* GNUstep Base tests this to learn that objc_msgSend() exists. */
#ifndef __GNUSTEP_MSGSEND__
#define __GNUSTEP_MSGSEND__
#endif

OBJC_BEGIN_DECLS

/*
 * These jump to a method with the caller's arguments untouched, so cast each to the method's real
 * type before calling it:
 *
 *     double area = ((double (*)(id, SEL, double))objc_msgSend)(shape, selector, scale);
 *
 * The _stret forms are for results that come back in memory, which on x86-64 means most structures
 * of more than 16 bytes. On aarch64 the plain forms serve for those too.
 */

/** Sends a message. A nil receiver gives zero. */
id objc_msgSend(id receiver, SEL selector, ...);
void objc_msgSend_stret(id receiver, SEL selector, ...);
/** For a long double result. */
long double objc_msgSend_fpret(id receiver, SEL selector, ...);

/** Sends a message, searching from `target->super_class` up. */
id objc_msgSendSuper(struct objc_super *target, SEL selector, ...);
void objc_msgSendSuper_stret(struct objc_super *target, SEL selector, ...);

/** Calls one particular method. */
id method_invoke(id receiver, Method method, ...);
void method_invoke_stret(id receiver, Method method, ...);

/** Forwards a message as though the receiver had no method for it. */
id _objc_msgForward(id receiver, SEL selector, ...);
void _objc_msgForward_stret(id receiver, SEL selector, ...);

/* `make headers` generates this part from src/ffi/message. */

/**
 * The code that a message would run. Call it with the same receiver and selector. For nil it
 * returns zero, and for a message with no method it forwards.
 */
IMP objc_msg_lookup(id receiver, SEL selector);

/**
 * Like objc_msg_lookup(), searching from `target->super_class` up.
 */
IMP objc_msg_lookup_super(struct objc_super *target, SEL selector);

/**
 * Sets the functions that take a message which no object would, with the message's own arguments.
 * The second is for results that come back in memory, on x86-64. NULL removes one.
 */
void objc_setForwardHandler(void *handler, void *handler_stret);

/* End of the generated part. */

OBJC_END_DECLS

#endif
