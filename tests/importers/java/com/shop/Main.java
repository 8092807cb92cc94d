package com.shop;

import java.util.ArrayList;
import java.util.List;

/** A program to record: a hot line, overloads, a line that allocates, and a contended monitor. */
public class Main {
    static final Object lock = new Object();
    static final byte[][] kept = new byte[20_000][];

    static List<Integer> dedupe(List<Integer> all) {
        List<Integer> unique = new ArrayList<>();
        for (Integer one : all) {
            if (!unique.contains(one)) unique.add(one);
        }
        return unique;
    }

    static class Mixer {
        static long mix(long value) {
            for (int i = 0; i < 100_000; i++) value = value * 31 + (value >> 7);
            return value;
        }

        static long mix(double value) {
            for (int i = 0; i < 100_000; i++) value = Math.sqrt(value + i);
            return (long) value;
        }
    }

    static void churn() {
        for (int i = 0; i < 600_000; i++) {
            kept[i % kept.length] = new byte[1000];
        }
    }

    static void queue() {
        for (int i = 0; i < 3; i++) {
            synchronized (lock) {
                try {
                    Thread.sleep(60);
                } catch (InterruptedException interrupted) {
                    return;
                }
            }
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        List<Integer> all = new ArrayList<>();
        for (int i = 0; i < 30_000; i++) all.add(i);
        long sum = dedupe(all).size();
        for (int i = 0; i < 800; i++) sum += Mixer.mix(sum) + Mixer.mix(i * 0.5);
        churn();
        System.gc();
        Thread rival = new Thread(() -> queue(), "rival");
        rival.start();
        queue();
        rival.join();
        System.out.println(sum);
    }
}
