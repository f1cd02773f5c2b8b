const given: Record<string, number> = JSON.parse(process.env.KNOBS ?? "{}");
export const knob = (name: string, value: number): number => given[name] ?? value;
