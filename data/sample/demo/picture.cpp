// Draws a flock from the back to the front, so that near birds hide far ones.
#include "flock.h"

#include <algorithm>

constexpr int side = 256;
constexpr size_t points_per_dot = 16;

void sort_by_depth(const Flock &birds, std::vector<Trail> &all)
{
    all.resize(birds.size());
    for (size_t i = 0; i < birds.size(); i++)
        all[i] = birds[i].trail;
    std::sort(all.begin(), all.end(), [](Trail a, Trail b) { return a[0].z > b[0].z; });
}

static int project(float coordinate)
{
    return std::clamp(static_cast<int>(coordinate) + side / 2, 0, side - 1);
}

void draw(const std::vector<Trail> &trails, std::vector<unsigned char> &pixels)
{
    pixels.resize(side * side);
    for (const Trail &trail : trails) {
        unsigned char brightness = 0;
        for (size_t i = 0; i < trail.size(); i += points_per_dot)
            pixels[project(trail[i].y) * side + project(trail[i].x)] = ++brightness;
    }
}
