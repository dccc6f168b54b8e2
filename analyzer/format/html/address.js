// All that the user has chosen, kept in the URL's fragment. Views change it, and are redrawn from
// it, so a reload, a link and the back button all work alike.

/** @typedef {Record<string, string | number | boolean | null>} Changes Null and false remove. */

class Address {
	/** @param {() => void} draw Draws the page from the address. */
	constructor(draw) {
		this.draw = draw;
		this.values = new URLSearchParams();
		/** What the last change was part of. */
		this.gesture = '';
	}

	start() {
		this.values = new URLSearchParams(location.hash.slice(1));
		this.draw();
		onhashchange = () => {
			const values = new URLSearchParams(location.hash.slice(1));
			if (String(values) === String(this.values))
				return;
			this.values = values;
			this.gesture = '';
			keepingFocus(this.draw);
		};
	}

	/** @param {string} key */
	get(key) {
		return this.values.get(key) || '';
	}

	/** @param {string} key Returns -1 unless it has a whole number. */
	number(key) {
		return /^\d+$/.test(this.get(key)) ? Number(this.get(key)) : -1;
	}

	/**
	 * @param {Changes} changes
	 * @param {string} gesture Changes in a row that name the same one are one step back.
	 */
	set(changes, gesture = '') {
		for (const [key, value] of Object.entries(changes)) {
			if (value === null || value === false || value === '')
				this.values.delete(key);
			else
				this.values.set(key, String(value === true ? 1 : value));
		}
		// An empty fragment would scroll to the top.
		const fragment = `#${String(this.values) || '&'}`;
		if (gesture && gesture === this.gesture)
			location.replace(fragment);
		else
			location.hash = fragment;
		this.gesture = gesture;
		keepingFocus(this.draw);
	}

	/** @type {(key: string, label: string, hint: string, also?: Changes) => HTMLElement} */
	toggle(key, label, hint, also = {}) {
		return button(label, () => this.set({[key]: !this.get(key), ...also}),
			{'aria-pressed': !!this.get(key), 'title': hint});
	}

	/**
	 * Buttons of which one is pressed.
	 * @param {string} key
	 * @param {[string, string][]} options Each value with its label.
	 * @param {string} current
	 * @param {Changes} also What a new choice makes void.
	 */
	choice(key, options, current, also = {}) {
		return choice(key, options, current, value => this.set({[key]: value, ...also}));
	}
}
