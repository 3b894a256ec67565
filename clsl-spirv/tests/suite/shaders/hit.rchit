#version 460
#extension GL_EXT_ray_tracing : require
layout(location = 0) rayPayloadInEXT vec3 seen;
hitAttributeEXT vec2 weights;

void main() {
    seen = gl_ObjectToWorldEXT * vec4(weights, gl_HitTEXT, gl_PrimitiveID);
}
