#include "analyzer/trace/batch_reader.h"

#include <glib.h>

#include "analyzer/trace/packed_decoder.h"

#define SLICE_OPS 256

bool batch_reader_open(struct batch_reader *reader, const struct batch_bytes *batch)
{
	if (batch->is_in_columns) {
		reader->left = batch->count;
		return column_decoder_open(&reader->columns, batch->data, batch->size, batch->count,
					   batch->begin) &&
		       batch_reader_advance(reader);
	}
	if (!packed_decode_batch(batch->data, batch->size, batch->count, batch->begin, reader->ops))
		return false;
	reader->next = reader->ops;
	reader->end = reader->ops + batch->count;
	reader->left = 0;
	return true;
}

bool batch_reader_advance(struct batch_reader *reader)
{
	uint32_t count = MIN(reader->left, SLICE_OPS);

	reader->next = reader->ops;
	reader->end = reader->ops + count;
	reader->left -= count;
	return column_decoder_read(&reader->columns, count, reader->ops);
}
