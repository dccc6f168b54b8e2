// Starts the page that the data asks for.

setUpTheme();
unpack(String(byId('data').textContent)).then(data => {
	byId('main').replaceChildren();
	if (data.kind === 'report')
		new ReportPage(data.report, data.measure).address.start();
	else
		new DiffPage(data.diff, data.measure).address.start();
}).catch(error => {
	byId('main').replaceChildren(html('p', {class: 'warning'},
		`This report is damaged, or the browser is older than 2023: ${error}`));
	throw error;
}).finally(() => byId('main').removeAttribute('aria-busy'));
