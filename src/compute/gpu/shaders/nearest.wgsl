// A workgroup takes a group of points, and an invocation keeps one point's neighbours in order.
// A call tries some of the probes, and goes on from the lists that the call before left.

struct Settings {
    points: u32,
    dimensions: u32,
    first_group: u32,
    rows: u32,
    wanted: u32,
    first_probe: u32,
    probes: u32,
}

struct NonZero {
    column: u32,
    value: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> starts: array<u32>;
@group(0) @binding(2) var<storage, read> probes: array<NonZero>;
@group(0) @binding(3) var<storage, read> points: array<f32>;
@group(0) @binding(4) var<storage, read_write> places: array<f32>;
@group(0) @binding(5) var<storage, read_write> distances: array<f32>;

const GROUP = 64u;
const FAR = 0x1.fffffep+127f;

fn distance_between(point: u32, other: u32) -> f32 {
    var sum = 0.0;
    for (var dimension = 0u; dimension < settings.dimensions; dimension++) {
        let start = dimension * settings.points;
        let difference = points[start + other] - points[start + point];
        sum += difference * difference;
    }
    return sum;
}

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) id: vec3u) {
    if id.x >= settings.rows {
        return;
    }
    let point = settings.first_group * GROUP + id.x;
    let first = id.x * settings.wanted;
    let last = first + settings.wanted - 1u;
    if settings.first_probe == 0u {
        for (var slot = first; slot <= last; slot++) {
            places[slot] = 0.0;
            distances[slot] = FAR;
        }
    }
    var farthest = distances[last];
    let first_probe = starts[group.x] + settings.first_probe;
    for (var probe = first_probe; probe < min(first_probe + settings.probes, starts[group.x + 1u]); probe++) {
        let start = probes[probe].column * GROUP;
        for (var other = start; other < min(start + GROUP, settings.points); other++) {
            let found = distance_between(point, other);
            if found < farthest && other != point {
                var slot = last;
                while slot > first && found < distances[slot - 1u] {
                    places[slot] = places[slot - 1u];
                    distances[slot] = distances[slot - 1u];
                    slot--;
                }
                places[slot] = f32(other);
                distances[slot] = found;
                farthest = distances[last];
            }
        }
    }
}
