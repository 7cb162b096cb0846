package line

import (
	"encoding/json/v2"
	"testing"

	"linevec/golib/option"
)

func set(t *testing.T, o *Options, text []byte) error {
	var values map[string]any
	if err := json.Unmarshal(text, &values); err != nil {
		t.Fatal(err)
	}
	return o.Set(values)
}

func TestSetUndoesGet(t *testing.T) {
	mixed := Defaults()
	mixed.Samples, mixed.Rate, mixed.Depth, mixed.Normalize = MaxSamples, [2]float64{0.1, Auto}, [2]int{2, 7}, false
	for _, want := range []Options{mixed, Paper(First), Paper(Second), Paper(Both)} {
		values := map[string]any{}
		for _, setting := range want.Get() {
			values[setting.Name] = setting.Value
		}
		text, _ := json.Marshal(values)
		got := Defaults()
		if err := set(t, &got, text); err != nil || got != want {
			t.Errorf("%s gave %+v, %v", text, got, err)
		}
	}
}

func TestARefusalGivesTheNameTheRuleAndTheValue(t *testing.T) {
	for text, want := range map[string]string{
		`{"depth": [1, -1]}`:       `depth must be "auto" or an integer from 1 to 100, got -1`,
		`{"depth": [1]}`:           `depth must be one value, or a pair for the two orders, got (1)`,
		`{"negative": "auto"}`:     `negative must be an integer from 1 to 256, got "auto"`,
		`{"n_edge_samples": 0.1}`:  `n_edge_samples must be "auto" or an integer from 0 to 1125899906842624, got 0.1`,
		`{"learning_rate": 0}`:     `learning_rate must be "auto" or positive and finite, got 0`,
		`{"damping": [true, 0.5]}`: `damping must be "auto" or a number from 0 to 1, got (True, 0.5)`,
		`{"order": 3}`:             `order must be 1, 2 or "both", got 3`,
		`{"normalize": null}`:      `normalize must be True or False, got None`,
		`{"n_components": 1}`:      `n_components must be at least 2 for both orders, got 1`,
	} {
		o := Defaults()
		if err := set(t, &o, []byte(text)); err == nil || err.Error() != want || len(option.Mentions(err)) != 1 {
			t.Errorf("%s gave %v", text, err)
		}
	}
}
