#version 450
layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(binding = 0) readonly buffer Spots { float spots[]; };
layout(binding = 1) readonly buffer Strikes { float strikes[]; };
layout(binding = 2) readonly buffer Years { float years[]; };
layout(binding = 3) writeonly buffer Calls { float calls[]; };
layout(push_constant) uniform Constants { float rate, volatility; uint n; };

// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun.
float normal_cdf(float d) {
  float k = 1.0 / (1.0 + 0.2316419 * abs(d));
  float series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  float tail = 0.39894228 * exp(-0.5 * d * d) * series;
  return d > 0.0 ? 1.0 - tail : tail;
}

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= n) return;
  float spot = spots[i], strike = strikes[i], t = years[i];
  float spread = volatility * sqrt(t);
  float d1 = (log(spot / strike) + (rate + 0.5 * volatility * volatility) * t) / spread;
  calls[i] = spot * normal_cdf(d1) - strike * exp(-rate * t) * normal_cdf(d1 - spread);
}
