// How birds come to be, and how they move.
#include "flock.h"

#include <random>

constexpr size_t trail_length = 700;
constexpr float time_step = 1.0F / 60;

Flock hatch(const std::string &species, int count)
{
    std::mt19937 dice(species.size());
    std::uniform_real_distribution<float> pick(-1, 1);
    Flock birds;
    for (int number = 1; number <= count; number++) {
        Vector place = Vector{pick(dice), pick(dice), pick(dice)} * 50;
        Vector velocity = Vector{pick(dice), pick(dice), pick(dice)} * 20;
        birds.push_back({species + " with the ring " + std::to_string(number), place, velocity,
                         Trail(trail_length, place)});
    }
    return birds;
}

// Each bird is drawn to those that are far away, and avoids those that are near.
void steer(Flock &birds)
{
    for (Bird &bird : birds) {
        Vector force = {0, 0, 0};
        for (const Bird &other : birds) {
            float dx = other.place.x - bird.place.x;
            float dy = other.place.y - bird.place.y;
            float dz = other.place.z - bird.place.z;
            float squared = dx * dx + dy * dy + dz * dz + 1;
            float pull = (squared - 400) / (squared * squared);
            force.x += dx * pull;
            force.y += dy * pull;
            force.z += dz * pull;
        }
        bird.velocity = bird.velocity * 0.99F + force * time_step;
    }
}

void fly(Flock &birds)
{
    for (Bird &bird : birds) {
        bird.place = bird.place + bird.velocity * time_step;
        bird.trail.erase(bird.trail.begin());
        bird.trail.push_back(bird.place);
    }
}
