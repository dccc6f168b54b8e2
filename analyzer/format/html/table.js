// A sortable table. Its rows are numbers, and only those on show become elements.

const TABLE_PAGE = 15;

/**
 * @typedef {object} Column
 * @property {string} label
 * @property {(row: number) => number} value
 * @property {(value: number) => string} spell
 * @property {number} [total] If given, a bar shows each row's share of it.
 * @property {boolean} [isChange] Whether it is coloured by its sign, and sorted without it.
 *
 * @typedef {object} TableContent
 * @property {string} noun What one row is.
 * @property {number[]} rows
 * @property {(row: number) => string} name What the first column sorts by.
 * @property {(row: number) => Node[]} describe
 * @property {Column[]} columns
 * @property {(row: number) => Node[]} [open] What a click shows under the row.
 * @property {(row: number) => void} [pick] What a click does otherwise.
 * @property {number} [picked]
 */

class Table {
	constructor() {
		this.element = html('div');
		/** The first column, of names, is -1. */
		this.sortColumn = 0;
		this.isAscending = false;
		this.limit = TABLE_PAGE;
	}

	/** @param {number} column */
	sortBy(column) {
		this.sortColumn = column;
		this.isAscending = column < 0;
		this.limit = TABLE_PAGE;
	}

	/** @param {TableContent} content */
	show(content) {
		const rows = this.sorted(content);
		const body = html('tbody');
		const count = html('span', {class: 'muted'});
		const more = button('Show more', () => {
			this.limit += 4 * TABLE_PAGE;
			extend();
		});
		let shown = 0;
		const extend = () => {
			for (; shown < Math.min(this.limit, rows.length); shown++)
				body.append(tableRow(content, rows[shown], this.sortColumn));
			more.hidden = shown === rows.length;
			count.textContent = (more.hidden ? '' : `${spellCount(shown)} of `) +
				spellCountOf(rows.length, content.noun);
		};
		extend();
		this.element.replaceChildren(
			html('div', {class: 'scroll'}, html('table', {}, this.head(content), body)),
			html('div', {class: 'footer'}, count, more));
	}

	/** @param {TableContent} content */
	sorted({rows, name, columns}) {
		const sign = this.isAscending ? 1 : -1;
		const column = columns[this.sortColumn];
		const keys = rows.map(column ? row => Math.abs(column.value(row)) :
			/** @type {(row: number) => number | string} */ (name));
		return rows.map((_, i) => i)
			.sort((a, b) => keys[a] === keys[b] ? 0 : keys[a] > keys[b] ? sign : -sign)
			.map(i => rows[i]);
	}

	/** @param {TableContent} content */
	head(content) {
		const labels = [content.noun[0].toUpperCase() + content.noun.slice(1),
			...content.columns.map(column => column.label)];
		const order = this.isAscending ? 'ascending' : 'descending';
		return html('thead', {}, html('tr', {}, ...labels.map((label, i) => {
			const isSorted = i - 1 === this.sortColumn;
			return html('th', isSorted ? {'aria-sort': order} : {}, button(label, () => {
				if (isSorted)
					this.isAscending = !this.isAscending;
				else
					this.sortBy(i - 1);
				this.show(content);
				this.element.querySelectorAll('button')[i].focus();
			}));
		})));
	}
}

/** @param {number} change */
function toneOf(change) {
	return change > 0 ? 'more' : change < 0 ? 'less' : 'muted';
}

/** @type {(column: Column, row: number, isSorted: boolean) => HTMLElement} */
function tableCell(column, row, isSorted) {
	const value = column.value(row);
	const tone = column.isChange || !value ? toneOf(value) : '';
	const cell = html('td', {class: tone, title: spellCount(value)},
		column.isChange ? spellChange(value, column.spell) : column.spell(value));
	if (isSorted && column.total) {
		cell.classList.add('share');
		cell.style.setProperty('--share', `${100 * value / column.total}%`);
		cell.title += `, ${spellShare(value, column.total)}`;
	}
	return cell;
}

/** @type {(content: TableContent, row: number, sortColumn: number) => HTMLElement} */
function tableRow({describe, columns, open, pick, picked}, row, sortColumn) {
	const node = html('tr', {'class': 'entry', 'tabindex': 0, 'aria-current': row === picked},
		html('td', {}, ...describe(row)),
		...columns.map((column, i) => tableCell(column, row, i === sortColumn)));
	const detail = html('tr', {class: 'detail'});
	node.onclick = () => {
		if (pick)
			pick(row);
		if (!open)
			return;
		if (!detail.firstChild)
			detail.append(html('td', {colspan: columns.length + 1}, ...open(row)));
		if (detail.isConnected)
			detail.remove();
		else
			node.after(detail);
		node.setAttribute('aria-expanded', String(detail.isConnected));
	};
	node.onkeydown = event => {
		if (event.key === 'Enter')
			node.click();
	};
	return node;
}
