// Tells the profiler what a thread is doing, through a marker file.
#pragma once

// A marker lasts as long as this object does. Only the main thread may make one.
class Marker
{
  public:
    explicit Marker(const char *name);
    ~Marker();

  private:
    const char *name;
    long long start_ns;
};
