#define FROM_HOST 5

