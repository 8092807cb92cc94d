// Animates two flocks of birds. In each frame, a thread for each flock moves and sorts it, and then
// the main thread draws both. Some frames also save the flocks, to the working folder.
//
//     c++ -std=c++20 -O2 -g -pthread -o flocks *.cpp
#include "flock.h"
#include "marker.h"

#include <barrier>
#include <map>
#include <pthread.h>
#include <thread>

constexpr int frames = 120;
constexpr int frames_per_save = 20;
constexpr int birds_per_flock = 900;

struct Layer {
    Flock birds;
    std::vector<Trail> trails; // from the back to the front
};

static void animate(const std::string &species, Layer &layer, std::barrier<> &meeting)
{
    pthread_setname_np(pthread_self(), species.c_str());
    for (int frame = 0; frame < frames; frame++) {
        meeting.arrive_and_wait();
        steer(layer.birds);
        fly(layer.birds);
        sort_by_depth(layer.birds, layer.trails);
        meeting.arrive_and_wait();
    }
}

static void show_frame(int frame, const std::map<std::string, Layer> &layers,
                       std::barrier<> &meeting)
{
    Marker whole("Frame");
    {
        Marker part("Animate");
        meeting.arrive_and_wait();
        meeting.arrive_and_wait();
    }
    {
        Marker part("Draw");
        std::vector<unsigned char> pixels;
        for (const auto &[species, layer] : layers)
            draw(layer.trails, pixels);
    }
    if (frame % frames_per_save == frames_per_save / 2) {
        Marker part("Save");
        for (const auto &[species, layer] : layers)
            save_flock(layer.birds, species + ".txt");
    }
}

int main()
{
    std::map<std::string, Layer> layers;
    for (const char *species : {"starling", "swift"})
        layers[species].birds = hatch(species, birds_per_flock);

    std::barrier<> meeting(std::ssize(layers) + 1);
    std::vector<std::jthread> threads;
    for (auto &[species, layer] : layers)
        threads.emplace_back(animate, species, std::ref(layer), std::ref(meeting));
    for (int frame = 0; frame < frames; frame++)
        show_frame(frame, layers, meeting);
}
