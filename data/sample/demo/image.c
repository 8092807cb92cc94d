/* Smooths a rendered image and saves it as PPM. */
#include "raytracer.h"

#include <stdio.h>

enum {
    FILTER_RADIUS = 3
};

static inline float similarity(Vector a, Vector b)
{
    Vector difference = vector_subtract(a, b);
    return expf(-25 * vector_dot(difference, difference));
}

static Vector filter_pixel(const Image *image, int column, int row)
{
    Vector sum = {0, 0, 0};
    float total = 0;
    for (int y = row - FILTER_RADIUS; y <= row + FILTER_RADIUS; y++) {
        for (int x = column - FILTER_RADIUS; x <= column + FILTER_RADIUS; x++) {
            if (x < 0 || x >= WIDTH || y < 0 || y >= HEIGHT)
                continue;
            float weight = similarity(image->pixels[y][x], image->pixels[row][column]);
            sum = vector_add(sum, vector_scale(image->pixels[y][x], weight));
            total += weight;
        }
    }
    return vector_scale(sum, 1 / total);
}

void denoise(const Image *noisy, Image *smooth)
{
    for (int row = 0; row < HEIGHT; row++) {
        for (int column = 0; column < WIDTH; column++)
            smooth->pixels[row][column] = filter_pixel(noisy, column, row);
    }
}

static inline unsigned char correct_gamma(float light)
{
    return (unsigned char)(255 * powf(light < 1 ? light : 1, 1 / 2.2F));
}

static bool write_pixel(FILE *file, Vector color)
{
    unsigned char bytes[] = {correct_gamma(color.x), correct_gamma(color.y),
                             correct_gamma(color.z)};
    return fputc(bytes[0], file) != EOF && fputc(bytes[1], file) != EOF &&
           fputc(bytes[2], file) != EOF;
}

bool save_image(const Image *image, const char *path)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    /* A second fault to find: with no buffer, each byte is a system call. */
    setvbuf(file, NULL, _IONBF, 0);
    bool written = fprintf(file, "P6 %d %d 255\n", WIDTH, HEIGHT) > 0;
    for (int i = 0; written && i < WIDTH * HEIGHT; i++)
        written = write_pixel(file, image->pixels[i / WIDTH][i % WIDTH]);
    return fclose(file) == 0 && written;
}
