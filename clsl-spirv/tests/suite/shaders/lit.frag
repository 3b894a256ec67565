#version 460
struct Lamp { vec3 toward; mat3 turn; };
layout(binding = 0) uniform Scene { Lamp lamps[2]; };
layout(binding = 1) uniform sampler2DArray layers;
layout(binding = 2, rgba8) uniform writeonly image2D marks;
layout(location = 0) in vec3 normal;
layout(location = 0) out vec4 color;

float facing(Lamp lamp) {
    vec3 toward = lamp.turn * lamp.toward;
    return max(dot(normalize(normal), toward), 0.0);
}

void main() {
    float light = facing(lamps[0]) + facing(lamps[1]);
    if (light < 0.01 && gl_FrontFacing) discard;
    color = light * textureLodOffset(layers, normal, 1.5, ivec2(-1, 2));
    imageStore(marks, ivec2(gl_FragCoord.xy), color);
}
