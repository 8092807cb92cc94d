// Four busy threads that do a fixed amount of work in the standard library. It prints when they
// began and ended, in seconds of CLOCK_MONOTONIC.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <future>
#include <map>
#include <regex>
#include <sstream>
#include <string>
#include <vector>

namespace
{

std::vector<std::string> write_mail(int round)
{
    std::vector<std::string> lines;
    for (int i = 0; i < 200; i++) {
        std::ostringstream line;
        line << "From: person" << (i * 7919 + round) % 1000 << "@host" << i % 13 << ".example";
        lines.push_back(line.str());
    }
    std::sort(lines.begin(), lines.end());
    return lines;
}

std::size_t count_senders(int rounds)
{
    const std::regex address(R"((\w+)@(\w+)\.example)");
    std::map<std::string, std::map<std::string, int>> senders;
    for (int round = 0; round < rounds; round++) {
        for (const std::string &line : write_mail(round)) {
            std::smatch parts;
            if (std::regex_search(line, parts, address))
                senders[parts[2]][parts[1]]++;
        }
    }
    return senders.size();
}

double now()
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

} // namespace

int main()
{
    const int threads = 4;
    const int rounds = 8000;
    double start = now();
    std::vector<std::future<std::size_t>> results(threads);
    for (auto &result : results)
        result = std::async(std::launch::async, count_senders, rounds);
    std::size_t total = 0;
    for (auto &result : results)
        total += result.get();
    std::printf("%f %f\n", start, now());
    return total == 0;
}
