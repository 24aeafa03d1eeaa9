// Small kernels for the emulator's own tests. They are compiled as the shipped ones are.
#pragma once

namespace w2v::emulator::kernels {

// Each takes 64 floats of global memory.
void overrun(float* x);
void misaligned(float* x);
void stale(float* x);
void shared_overrun(float* x);
void split_warp(float* x);
void split_block(float* x);
/// Passes values between warps twice. Only with both of its barriers is it right.
template <bool AfterWriting, bool AfterReading>
void pass_on(float* x);
/// The same once, with at most a warp's barrier.
template <bool WithBarrier, unsigned Distance>
void pass_in_warp(float* x);
void vector_add(float* x);
/// Every thread adds 1 to the first float.
template <bool Atomically>
void count_threads(float* x);
void strided_add(float* x);

}  // namespace w2v::emulator::kernels
