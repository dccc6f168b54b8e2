// Two threads fill containers and hand them to each other, so each frees what the other made.
#include <condition_variable>
#include <cstdio>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace
{

using Index = std::map<std::string, std::vector<int>>;

constexpr int rounds = 700;
constexpr int keys = 1000;

class Mailbox
{
      public:
	void put(Index index)
	{
		const std::lock_guard<std::mutex> lock(mutex);
		waiting.push_back(std::move(index));
		filled.notify_one();
	}

	Index take()
	{
		std::unique_lock<std::mutex> lock(mutex);
		filled.wait(lock, [this] { return !waiting.empty(); });
		Index index = std::move(waiting.front());
		waiting.pop_front();
		return index;
	}

      private:
	std::mutex mutex;
	std::condition_variable filled;
	std::deque<Index> waiting;
};

Index build(int round)
{
	Index index;
	for (int i = 0; i < keys; i++) {
		auto &values = index["sensor/reading/" + std::to_string((i * 7919 + round) % 9973)];
		values.push_back(i);
		values.push_back(round);
	}
	return index;
}

size_t exchange(Mailbox &out, Mailbox &in)
{
	size_t total = 0;
	// Each runs a few rounds ahead, so that neither waits for the other.
	for (int round = 0; round < rounds + 8; round++) {
		if (round < rounds)
			out.put(build(round));
		if (round >= 8)
			total += in.take().size();
	}
	return total;
}

} // namespace

int main()
{
	Mailbox left, right;
	size_t theirs = 0;
	std::thread other([&] { theirs = exchange(left, right); });
	const size_t ours = exchange(right, left);
	other.join();
	std::printf("%zu\n", ours + theirs);
}
