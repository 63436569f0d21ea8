package govalue

import (
	"errors"
	"reflect"
	"testing"
	"time"
)

func TestACallPassesEveryPairOfTypes(t *testing.T) {
	type name string
	values := []any{true, int8(-1), int32(-2), 3, time.Second, float32(1.5), 2.5, name("a"), new("b"), []int16{4, 5}, map[int]int{6: 7}, time.Unix(8, 0)}
	failure := errors.New("failed")
	for _, a := range values {
		for _, b := range values {
			for _, result := range values {
				for _, arguments := range [][]any{{a}, {a, b}, {a, b, a}} {
					checkCall(t, arguments, result)
					checkCall(t, arguments, result, failure)
				}
			}
		}
	}
}

func checkCall(t *testing.T, arguments []any, results ...any) {
	var in []reflect.Type
	for _, argument := range arguments {
		in = append(in, reflect.TypeOf(argument))
	}
	signature := reflect.FuncOf(in, []reflect.Type{reflect.TypeOf(results[0]), reflect.TypeFor[error]()}[:len(results)], false)
	var passed []any
	call := NewCall(reflect.MakeFunc(signature, func(values []reflect.Value) (returned []reflect.Value) {
		for _, value := range values {
			passed = append(passed, value.Interface())
		}
		for _, result := range results {
			returned = append(returned, reflect.ValueOf(result))
		}
		return returned
	}))
	for i, argument := range arguments {
		reflect.NewAt(in[i], call.Arguments[i]).Elem().Set(reflect.ValueOf(argument))
	}
	var got any = call.Run()
	if got == nil {
		got = reflect.NewAt(signature.Out(0), call.Result).Elem().Interface()
	}
	if !reflect.DeepEqual(passed, arguments) || !reflect.DeepEqual(got, results[len(results)-1]) {
		t.Fatalf("%s: passed %v, and got %v", signature, passed, got)
	}
}
