// Makes ten million allocations of many sizes. Half are freed at once, and half much later.
#include <memory>
#include <random>
#include <vector>

static char *volatile seen;

__attribute__((noinline)) static std::unique_ptr<char[]> make_text(size_t size)
{
    std::unique_ptr<char[]> text(new char[size]);
    seen = text.get();
    return text;
}

int main()
{
    std::minstd_rand dice(1);
    std::vector<std::unique_ptr<char[]>> cache(100000);
    for (int i = 0; i < 5000000; i++) {
        make_text(16 + dice() % 64);
        size_t size = 16 + dice() % 500;
        cache[dice() % cache.size()] = make_text(size);
    }
}
