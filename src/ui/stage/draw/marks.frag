#version 300 es
// A disc or a pie with a soft rim, premultiplied. `Fill` in plot/map/marks.rs describes the lists.
precision highp float;
precision highp int;

uniform mediump sampler2D colours;
uniform mediump sampler2D ends;
uniform float radius;
// Of each pie, or 0 for plain discs.
uniform int slices;
flat in int mark;
flat in vec3 plain;
in vec2 offset;
out vec4 colour;

const float TAU = 6.2831853;

ivec2 cell(int index) {
    return ivec2(index & 2047, index >> 11);
}

// The colour of the first slice that ends after this share of a turn.
vec3 slice_at(float turn) {
    int low = 0;
    int high = slices - 1;
    while (low < high) {
        int middle = (low + high) >> 1;
        if (texelFetch(ends, cell(mark * slices + middle), 0).r > min(fract(turn), 0.999)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return texelFetch(colours, cell(low), 0).rgb;
}

void main() {
    float reach = length(offset);
    float cover = clamp(radius + 0.5 - reach, 0.0, 1.0);
    vec3 fill = plain;
    if (slices > 0 && cover > 0.0) {
        // Two samples, half a pixel apart, soften the edges between slices.
        float turn = atan(offset.x + 1e-6, -offset.y) / TAU;
        float blur = 0.25 / (TAU * max(reach, 1.0));
        fill = 0.5 * (slice_at(turn - blur) + slice_at(turn + blur));
    }
    colour = vec4(fill, 1) * cover;
}
