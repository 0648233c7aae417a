// Put before every shader. The layout is that of `Steps`.

struct Step {
    place: u32,
    seed: u32,
    adam_correction: f32,
    padding: u32,
    picks: array<u32>,
}

@group(1) @binding(0) var<storage, read> this_step: Step;

// The position of an invocation in a flat dispatch of 256-wide workgroups. Such a dispatch is laid
// out in two dimensions, since one holds at most 65,535 workgroups.
fn flat_index(id: vec3u, workgroups: vec3u) -> u32 {
    return id.y * workgroups.x * 256u + id.x;
}
