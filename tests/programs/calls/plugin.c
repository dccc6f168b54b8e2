/* Built twice, with NAME as its function's name, so that both have it at one address. */
__attribute__((noipa)) long NAME(long number);

long NAME(long number)
{
	return number + 1;
}

long plugin_run(long number);

long plugin_run(long number)
{
	return NAME(number) + 1;
}

__attribute__((constructor)) static void plugin_start(void)
{
	plugin_run(0);
}
