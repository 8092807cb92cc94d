// A flock of birds, and what is done to it in each frame. It is slow on purpose.
#pragma once

#include <string>
#include <vector>

struct Vector {
    float x;
    float y;
    float z;
};

inline Vector operator+(Vector a, Vector b)
{
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

inline Vector operator*(Vector a, float factor)
{
    return {a.x * factor, a.y * factor, a.z * factor};
}

using Trail = std::vector<Vector>; // the last places of a bird, the oldest first

struct Bird {
    std::string name;
    Vector place;
    Vector velocity;
    Trail trail;
};

using Flock = std::vector<Bird>;

// flock.cpp
Flock hatch(const std::string &species, int count);
void steer(Flock &birds);
void fly(Flock &birds);

// picture.cpp
void sort_by_depth(const Flock &birds, std::vector<Trail> &all);
void draw(const std::vector<Trail> &trails, std::vector<unsigned char> &pixels);

// saving.cpp
void save_flock(const Flock &birds, const std::string &path);
