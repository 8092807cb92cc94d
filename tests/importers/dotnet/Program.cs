// A program to record. It prints what the runtime itself knows about its run, as JSON.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Diagnostics.Tracing;
using System.IO;
using System.Linq;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Runtime.CompilerServices;
using System.Text.Json;
using System.Threading;
using System.Threading.Tasks;

namespace Depot;

[EventSource(Name = "Depot-Orders")]
sealed class Orders : EventSource
{
    public static readonly Orders Log = new();

    [Event(1)]
    public void Shipped(string city, int parcels, double kilos, bool urgent, DateTime due, Guid id) =>
        WriteEvent(1, city, parcels, kilos, urgent, due, id);
}

sealed class Shelf<T>
{
    public async Task<int> FetchAsync<U>(U item)
    {
        await Task.Yield();
        Program.Fail("async");
        return 1;
    }

    public IEnumerable<int> Walk()
    {
        yield return 1;
        Program.Fail("iterator");
    }
}

static class Program
{
    static readonly object Gate = new();
    static readonly Dictionary<string, int> CallerLines = new();
    static object kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Fail(string message, [CallerLineNumber] int line = 0)
    {
        CallerLines[message] = line;
        kept = new long[50_000]; // large enough to be sampled
        try { throw new InvalidOperationException(message); }
        catch (InvalidOperationException) { }
    }

    static void Pick(int number) => Fail("overload of int");

    static void Pick(string text) => Fail("overload of string");

    static void FailEverywhere()
    {
        int captured = 0;
        void Local() => Fail("local function");
        Action lambda = () => {
            captured++;
            Fail("lambda");
        };
        Func<Task> later = async () => {
            await Task.Yield();
            Fail("async lambda"); // on a line that FailEverywhere() has no share in
        };
        Local();
        lambda();
        later().Wait();
        new Shelf<string>().FetchAsync(1).Wait();
        _ = new Shelf<int>().Walk().Count();
        Pick(1);
        Pick("");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Pack() => kept = new byte[1000];

    static void Allocate(int count)
    {
        for (int i = 0; i < count; i++)
            Pack();
    }

    static void WaitForLock()
    {
        var rival = new Thread(() => { lock (Gate) kept = null; });
        lock (Gate) {
            rival.Start();
            while (Monitor.LockContentionCount == 0)
                Thread.Sleep(10);
            Thread.Sleep(50);
        }
        rival.Join();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Nap() => Thread.Sleep(500);

    static object Run()
    {
        WaitForLock();
        FailEverywhere();
        Orders.Log.Shipped("Köln", -3, 2.5, true, new DateTime(2020, 2, 3, 4, 5, 6, DateTimeKind.Utc),
                           new Guid("01020304-0506-0708-090a-0b0c0d0e0f10"));
        long before = GC.GetAllocatedBytesForCurrentThread();
        Allocate(300_000);
        long allocated = GC.GetAllocatedBytesForCurrentThread() - before;
        var clock = Stopwatch.StartNew();
        Nap();
        long nap = clock.Elapsed.Ticks * 100;
        GC.Collect();
        var last = GC.GetGCMemoryInfo();
        long sizeBefore = last.GenerationInfo.ToArray().Sum(one => one.SizeBeforeBytes);
        return new { lines = CallerLines, allocated, nap, number = last.Index, sizeBefore,
                     sizeAfter = last.HeapSizeBytes, promoted = last.PromotedBytes };
    }

    // The token, IL offset, file and line of each statement in a portable PDB.
    static object ListStatements(string path)
    {
        using var provider = MetadataReaderProvider.FromPortablePdbStream(File.OpenRead(path));
        var pdb = provider.GetMetadataReader();
        var points = from method in pdb.MethodDebugInformation
                     from point in pdb.GetMethodDebugInformation(method).GetSequencePoints()
                     where !point.IsHidden
                     select new object[] { MetadataTokens.GetToken(method.ToDefinitionHandle()), point.Offset,
                                           pdb.GetString(pdb.GetDocument(point.Document).Name), point.StartLine };
        return new { guid = Convert.ToHexString(pdb.DebugMetadataHeader.Id.ToArray(), 0, 16),
                     points = points.ToArray() };
    }

    // Busy threads with deep stacks of many shapes, as a server has.
    static int Serve(Random dice, int depth) => depth == 0 ? Answer(dice) : dice.Next(8) switch {
        0 => Parse(dice, depth - 1),
        _ => Route(dice, depth - 1),
    };

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Parse(Random dice, int depth) => Serve(dice, depth) + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Route(Random dice, int depth) => Serve(dice, depth) + 2;

    static int Answer(Random dice)
    {
        Allocate(dice.Next(40));
        return JsonSerializer.Serialize(Enumerable.Range(0, 20).Select(i => new { i })).Length;
    }

    static object Load(int seconds)
    {
        var clock = Stopwatch.StartNew();
        Parallel.For(0, 8, seed => {
            for (var dice = new Random(seed); clock.Elapsed.TotalSeconds < seconds;)
                Serve(dice, dice.Next(5, 20));
        });
        return seconds;
    }

    static void Main(string[] words) => Console.WriteLine(JsonSerializer.Serialize(words switch {
        ["statements", var path] => ListStatements(path),
        ["load", var seconds] => Load(int.Parse(seconds)),
        _ => Run(),
    }));

    // Its statements lie in two files, and their lines fall as well as rise.
    static void Generated()
    {
#line 70000 "template.txt"
        Pick(2);
#line hidden
        Pick(3);
#line 5 "template.txt"
        Pick(4);
#line default
        Pick(5);
    }
}
