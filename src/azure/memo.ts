const MOST_ANSWERS = 1000;
const LONGEST_QUESTION = 1000;

/**
 * Remembers the answers of a pure function for a short while, since one cluster's passes ask the same few things
 * hundreds of times. It forgets all at once, which is cheaper than keeping an order.
 */
export function memoized<T>(compute: (text: string) => T): (text: string) => T {
  const answers = new Map<string, T>();
  return (text) => {
    if (text.length > LONGEST_QUESTION) return compute(text);
    let answer = answers.get(text);
    if (answer !== undefined) return answer;
    if (answers.size >= MOST_ANSWERS) answers.clear();
    answers.set(text, (answer = compute(text)));
    return answer;
  };
}
