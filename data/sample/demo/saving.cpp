// Writes a flock to a file, one line for each point of a trail.
#include "flock.h"

#include <fstream>

constexpr size_t saved_points = 18;

void save_flock(const Flock &birds, const std::string &path)
{
    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open(path);
    for (const Bird &bird : birds) {
        for (auto point = bird.trail.end() - saved_points; point != bird.trail.end(); ++point) {
            file << bird.name << ' ' << static_cast<int>(point->x) << ' ';
            file << static_cast<int>(point->y) << ' ' << static_cast<int>(point->z);
            file << std::endl;
        }
    }
}
