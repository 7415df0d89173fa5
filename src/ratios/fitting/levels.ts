/** The values of −2 ln λ that enclose 68.3% and 95%, by Wilks' theorem, for one parameter and for two. */
export const INTERVAL_LEVELS = { inner: 1, outer: 3.841459 };
export const CONTOUR_LEVELS = { inner: 2.295749, outer: 5.991465 };

/** Curves and contours are traced up to this. */
export const TOP_LEVEL = 9;
