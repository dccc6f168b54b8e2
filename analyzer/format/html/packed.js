// Unpacks the long lists of the page's data, which html_list.c has compressed.

/** @param {string} base64 */
async function inflate(base64) {
	const text = atob(base64);
	const bytes = new Uint8Array(text.length);
	for (let i = 0; i < text.length; i++)
		bytes[i] = text.charCodeAt(i);
	const inflater = new (/** @type {any} */ (window)).DecompressionStream('deflate');
	const stream = /** @type {ReadableStream} */ (new Response(bytes).body);
	return JSON.parse(await new Response(stream.pipeThrough(inflater)).text());
}

/** @type {(json: string) => Promise<PageData>} */
async function unpack(json) {
	/** @type {Promise<void>[]} */
	const pending = [];
	const data = JSON.parse(json, function (key, value) {
		if (value && value.packed)
			pending.push(inflate(value.packed).then(list => this[key] = list));
		return value;
	});
	await Promise.all(pending);
	return data;
}
