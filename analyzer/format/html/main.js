// Starts the page that the data asks for.

{
	/** @type {PageData} */
	const data = JSON.parse(String(byId('data').textContent));
	setUpTheme();
	if (data.kind === 'report')
		new ReportPage(data.report, data.measure).start();
	else
		new DiffPage(data.diff, data.measure).start();
}
