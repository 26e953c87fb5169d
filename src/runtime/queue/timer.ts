/** Node runs a timer with a longer delay than this at once. */
export const maxTimerMs = 2 ** 31 - 1;
