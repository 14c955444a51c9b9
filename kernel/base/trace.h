/* SPDX-License-Identifier: GPL-2.0 */
/* Tracepoints. They show sizes and outcomes, never keys or data. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM keyway

#if !defined(KEYWAY_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define KEYWAY_TRACE_H

#include <linux/tracepoint.h>

#include "request.h"

/* clang-format off */
TRACE_EVENT(keyway_submit,
	    TP_PROTO(u8 card, u8 queue, const struct kw_request *req, u32 id),
	    TP_ARGS(card, queue, req, id),
	    TP_STRUCT__entry(__field(u32, id)
			     __field(u32, length)
			     __field(u8, card)
			     __field(u8, queue)
			     __field(u8, opcode)),
	    TP_fast_assign(__entry->id = id;
			   __entry->length = req->src.length;
			   __entry->card = card;
			   __entry->queue = queue;
			   __entry->opcode = req->opcode;),
	    TP_printk("card=%u queue=%u id=%#x opcode=%#x length=%u", __entry->card,
		      __entry->queue, __entry->id, __entry->opcode, __entry->length));

TRACE_EVENT(keyway_complete,
	    TP_PROTO(u8 card, u8 queue, const struct kw_request *req, u32 id),
	    TP_ARGS(card, queue, req, id),
	    TP_STRUCT__entry(__field(u32, id)
			     __field(u16, status)
			     __field(u8, card)
			     __field(u8, queue)),
	    TP_fast_assign(__entry->id = id;
			   __entry->status = req->status;
			   __entry->card = card;
			   __entry->queue = queue;),
	    TP_printk("card=%u queue=%u id=%#x status=%u", __entry->card, __entry->queue,
		      __entry->id, __entry->status));

TRACE_EVENT(keyway_replay,
	    TP_PROTO(const struct kw_request *req),
	    TP_ARGS(req),
	    TP_STRUCT__entry(__field(u32, length)
			     __field(u8, opcode)
			     __field(u8, evictions)),
	    TP_fast_assign(__entry->length = req->src.length;
			   __entry->opcode = req->opcode;
			   __entry->evictions = req->evictions;),
	    TP_printk("opcode=%#x length=%u evictions=%u", __entry->opcode, __entry->length,
		      __entry->evictions));

TRACE_DEFINE_ENUM(KW_FALLBACK_CHEAPER);
TRACE_DEFINE_ENUM(KW_FALLBACK_FULL);
TRACE_DEFINE_ENUM(KW_FALLBACK_NO_CARD);
TRACE_DEFINE_ENUM(KW_FALLBACK_UNSUPPORTED);
TRACE_DEFINE_ENUM(KW_FALLBACK_TOO_LARGE);
TRACE_DEFINE_ENUM(KW_FALLBACK_MAPPING);
TRACE_DEFINE_ENUM(KW_FALLBACK_CARD_ERROR);

TRACE_EVENT(keyway_fallback,
	    TP_PROTO(u8 opcode, u32 length, enum kw_fallback reason),
	    TP_ARGS(opcode, length, reason),
	    TP_STRUCT__entry(__field(u32, length)
			     __field(u8, opcode)
			     __field(u8, reason)),
	    TP_fast_assign(__entry->length = length;
			   __entry->opcode = opcode;
			   __entry->reason = reason;),
	    TP_printk("opcode=%#x length=%u reason=%s", __entry->opcode, __entry->length,
		      __print_symbolic(__entry->reason,
				       { KW_FALLBACK_CHEAPER, "cheaper" },
				       { KW_FALLBACK_FULL, "full" },
				       { KW_FALLBACK_NO_CARD, "no_card" },
				       { KW_FALLBACK_UNSUPPORTED, "unsupported" },
				       { KW_FALLBACK_TOO_LARGE, "too_large" },
				       { KW_FALLBACK_MAPPING, "mapping" },
				       { KW_FALLBACK_CARD_ERROR, "card_error" })));

DECLARE_EVENT_CLASS(keyway_card_event,
		    TP_PROTO(unsigned int card, const char *name),
		    TP_ARGS(card, name),
		    TP_STRUCT__entry(__array(char, name, 16)
				     __field(u8, card)),
		    TP_fast_assign(strscpy_pad(__entry->name, name, sizeof(__entry->name));
				   __entry->card = card;),
		    TP_printk("card=%u %s", __entry->card, __entry->name));

DEFINE_EVENT(keyway_card_event, keyway_fault,
	     TP_PROTO(unsigned int card, const char *name), TP_ARGS(card, name));

DEFINE_EVENT(keyway_card_event, keyway_state,
	     TP_PROTO(unsigned int card, const char *name), TP_ARGS(card, name));
/* clang-format on */

#endif /* KEYWAY_TRACE_H */

#undef TRACE_INCLUDE_PATH
/* clang-format off */
#define TRACE_INCLUDE_PATH kernel/base
/* clang-format on */
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
