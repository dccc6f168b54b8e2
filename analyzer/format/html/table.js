// A sortable table. Its rows are numbers, and only those on show become elements.

/**
 * @typedef {object} Column
 * @property {string} label
 * @property {(row: number) => number} value
 * @property {(value: number) => string} spell
 * @property {number} [total] If given, a bar shows each row's share of it.
 * @property {boolean} [isChange] Whether it is coloured by its sign, and sorted without it.
 * @property {boolean} [isSpare] Whether a narrow window leaves it out, unless it leads.
 * @property {() => void} [choose] Makes it the page's measure, which shows the table again.
 *
 * @typedef {object} TableContent
 * @property {string} noun What one row is.
 * @property {number[]} rows
 * @property {(row: number) => string} name What the first column sorts by.
 * @property {(row: number) => Node[]} describe
 * @property {Column[]} columns
 * @property {string} lead The label of the column that sorts it, until the user picks another.
 * @property {(row: number) => Node[]} [open] What a click shows under the row.
 * @property {(row: number, isOpen: boolean) => void} [pick] Shows the table again.
 * @property {(row: number) => boolean} [isPicked]
 */

class Table {
	/** @param {number} pageSize */
	constructor(pageSize = 15) {
		this.element = html('div');
		this.pageSize = this.limit = pageSize;
		this.noun = this.lead = this.sortLabel = '';
		this.isAscending = false;
		/** @type {Set<number>} */
		this.openRows = new Set();
	}

	/** @param {TableContent} content */
	show(content) {
		if (content.noun !== this.noun)
			this.openRows.clear();
		if (content.noun !== this.noun || content.lead !== this.lead) {
			this.sortLabel = this.lead = content.lead;
			this.noun = content.noun;
			this.isAscending = false;
			this.limit = this.pageSize;
		}
		const rows = this.sorted(content);
		const shown = rows.slice(0, this.limit);
		// What was picked elsewhere shows here too, however far down it is.
		const picked = content.isPicked ? rows.findIndex(content.isPicked) : -1;
		if (picked >= this.limit)
			shown.push(rows[picked]);
		const more = button('Show more', () => {
			this.limit += 4 * this.pageSize;
			this.showAgain(content);
		});
		more.hidden = shown.length === rows.length;
		this.element.replaceChildren(
			html('div', {class: 'scroll'},
				html('table', {style: `--columns: ${content.columns.length}`}, this.head(content),
					html('tbody', {}, ...shown.flatMap(row => this.row(content, row))))),
			html('div', {class: 'footer'}, html('span', {class: 'muted'},
				(more.hidden ? '' : `${spellCount(shown.length)} of `) +
				spellCountOf(rows.length, content.noun)), more));
	}

	/** @param {TableContent} content */
	showAgain(content) {
		keepingFocus(() => this.show(content));
	}

	/** @param {TableContent} content */
	sorted({rows, name, columns}) {
		const sign = this.isAscending ? 1 : -1;
		const column = columns.find(({label}) => label === this.sortLabel);
		const keys = rows.map(column ? row => Math.abs(column.value(row)) :
			/** @type {(row: number) => number | string} */ (name));
		return rows.map((_, i) => i)
			.sort((a, b) => keys[a] === keys[b] ? 0 : keys[a] > keys[b] ? sign : -sign)
			.map(i => rows[i]);
	}

	/** @param {Column} column Returns its class: a narrow window has room for few. */
	styleOf(column) {
		return column.isSpare && column.label !== this.lead ? 'spare' : '';
	}

	/** @param {TableContent} content */
	head(content) {
		const noun = content.noun[0].toUpperCase() + content.noun.slice(1);
		const order = this.isAscending ? 'ascending' : 'descending';
		return html('thead', {}, html('tr', {}, ...[null, ...content.columns].map(column => {
			const label = column ? column.label : noun;
			const isSorted = label === this.sortLabel;
			const sort = button(label, () => {
				this.isAscending = isSorted ? !this.isAscending : !column;
				this.sortLabel = label;
				if (column && column.choose && label !== this.lead)
					column.choose();
				else
					this.showAgain(content);
			});
			return html('th', {class: column ? this.styleOf(column) : '',
				...isSorted ? {'aria-sort': order} : {}}, sort);
		})));
	}

	/** @type {(column: Column, row: number) => HTMLElement} */
	cell(column, row) {
		const value = column.value(row);
		const tone = column.isChange || !value ? toneOf(value) : '';
		const cell = html('td',
			{class: `${tone} ${this.styleOf(column)}`, title: spellCount(value)},
			column.isChange ? spellChange(value, column.spell) : column.spell(value));
		if (column.label === this.sortLabel && column.total) {
			cell.classList.add('share');
			cell.style.setProperty('--share', `${100 * value / column.total}%`);
			cell.title += `, ${spellShare(value, column.total)}`;
		}
		return cell;
	}

	/** @type {(content: TableContent, row: number) => HTMLElement[]} With its details, if open. */
	row(content, row) {
		const {describe, columns, open, pick, isPicked} = content;
		const isOpen = this.openRows.has(row);
		const node = html('tr', {
			'class': 'entry',
			'tabindex': 0,
			'data-key': row,
			'aria-current': !!isPicked && isPicked(row),
			...open ? {'aria-expanded': isOpen} : {},
		}, html('td', {}, ...describe(row)), ...columns.map(column => this.cell(column, row)));
		node.onclick = () => {
			if (open && !this.openRows.delete(row))
				this.openRows.add(row);
			if (pick)
				pick(row, !isOpen);
			else
				this.showAgain(content);
		};
		node.onkeydown = event => this.press(node, event);
		return !open || !isOpen ? [node] : [node,
			html('tr', {class: 'detail'}, html('td', {colspan: columns.length + 1}, ...open(row)))];
	}

	/** @type {(node: HTMLElement, event: KeyboardEvent) => void} */
	press(node, event) {
		const entries = [...this.element.querySelectorAll('tr.entry')];
		const step = {ArrowUp: -1, ArrowDown: 1}[event.key];
		const next = /** @type {HTMLElement} */ (step && entries[entries.indexOf(node) + step]);
		if (next)
			next.focus();
		else if (event.key === 'Enter' || event.key === ' ')
			node.click();
		else
			return;
		event.preventDefault();
	}
}

/** @param {number} change */
function toneOf(change) {
	return change > 0 ? 'more' : change < 0 ? 'less' : 'muted';
}
