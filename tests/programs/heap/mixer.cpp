// An audio mixer whose frames 1000 to 1199 allocate in known ways. Tests find the lines by their
// `@` marks, and make changed versions with NEW_CALLER, SECOND_CALL, BUFFER and LEAK.
#include <memory>
#include <pthread.h>
#include <semaphore.h>
#include <string>
#include <unistd.h>
#include <ustack/ustack.h>
#include <vector>

#include "mixer_events.h"

#ifndef BUFFER
#define BUFFER 16
#endif

namespace audio
{
void *volatile seen;

std::string title(char track)
{
	std::string text(40, track); // @title
	seen = text.data();
	return text;
}

struct Mixer {
	std::vector<long> levels;
	std::unique_ptr<int> preset = std::make_unique<int>(1);
	sem_t asked{};
	sem_t answered{};

	void announce()
	{
		title('a'); // @announce
#ifdef SECOND_CALL
		title('b'); // @second_call
#endif
	}

	static void equalize()
	{
#ifdef NEW_CALLER
		[] { seen = nullptr; }();
#endif
		auto apply = [] {
			std::vector<float> buffer(BUFFER); // @buffer
			seen = buffer.data();
		}; // @buffer_end
		apply();
	}

	static void reload()
	{
		for (int i = 0; i < 500; i++)
			title('r'); // @reload
	}

	static void clip(bool is_kept)
	{
		char *report = new char[100]; // @clip
		seen = report;
#ifndef LEAK
		if (!is_kept)
			delete[] report;
#endif
		seen = nullptr;
	}

	void rest()
	{
		seen = this;
	}

	void render(int number)
	{
		announce(); // @render
		equalize();
		sem_post(&asked);
		sem_wait(&answered);
		levels.push_back(number); // @levels
		if (number % 10 == 0)
			clip(number % 50 == 0);
		if (number == 1100)
			reload();
		if (number == 1120)
			preset.reset(); // @preset
		if (number == 1155)
			usleep(300000);
		rest();
#ifdef NEW_CALLER
		title('n'); // @new_caller
#endif
	}
};

void *reverb(void *data)
{
	auto *mixer = static_cast<Mixer *>(data);

	pthread_setname_np(pthread_self(), "reverb");
	for (int i = 0; i < 200; i++) {
		sem_wait(&mixer->asked);
		seen = std::make_unique<double>().get(); // @reverb
		sem_post(&mixer->answered);
	}
	return nullptr;
}
} // namespace audio

int main()
{
	audio::Mixer mixer;
	pthread_t worker;

	sem_init(&mixer.asked, 0, 0);
	sem_init(&mixer.answered, 0, 0);
	pthread_create(&worker, nullptr, audio::reverb, &mixer);
	pthread_setname_np(pthread_self(), "mix");
	for (int number = 1000; number < 1200; number++) {
		lttng_ust_tracepoint(mixer, frame_begin, number);
		ustack_window_begin(number % 2 ? "odd" : "even");
		mixer.render(number);
		ustack_window_end(number % 2 ? "odd" : "even");
		lttng_ust_tracepoint(mixer, frame_end);
		audio::title('x');
	}
	pthread_join(worker, nullptr);
}
