package api

import "reflect"

// withEmptyLists returns v with every nil slice and map made empty, so that clients get [] and {} and never null.
// It copies, because streams share the values that they send.
func withEmptyLists(v any) any {
	if v == nil {
		return nil
	}
	own := reflect.New(reflect.TypeOf(v)).Elem()
	own.Set(reflect.ValueOf(v))
	fill(own)
	return own.Interface()
}

// fill changes v in place, after giving it its own copy of whatever it points to.
func fill(v reflect.Value) {
	switch t := v.Type(); {
	case t.Kind() == reflect.Struct:
		for i := range t.NumField() {
			if field := v.Field(i); field.CanSet() {
				fill(field)
			}
		}
	case t.Kind() == reflect.Pointer && !v.IsNil():
		own := reflect.New(t.Elem())
		own.Elem().Set(v.Elem())
		fill(own.Elem())
		v.Set(own)
	case t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		own := reflect.MakeSlice(t, v.Len(), v.Len())
		reflect.Copy(own, v)
		for i := range own.Len() {
			fill(own.Index(i))
		}
		v.Set(own)
	case t.Kind() == reflect.Map && v.IsNil():
		v.Set(reflect.MakeMap(t))
	}
}
