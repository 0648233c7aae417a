#version 300 es
precision highp float;

// Premultiplied.
uniform sampler2D picture;
in vec2 within;
out vec4 colour;

void main() {
    colour = texture(picture, within);
}
